"""Giving positions to photos that have none: propose them, write them, and take them back."""
