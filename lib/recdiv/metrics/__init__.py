"""What the papers measure, one function an equation."""
