"""What runs in Ray: the ingress, the four stages, queue workers and the library's owner."""
