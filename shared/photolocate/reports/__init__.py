"""Self-contained HTML pages of tables, charts and pictures."""
