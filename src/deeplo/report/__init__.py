"""What people read: progress, tables and the page."""
