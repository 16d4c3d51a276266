"""What is open and what is running. Views change it through its methods and follow its signals."""
