"""What is open and what is running. Views subscribe to it."""
