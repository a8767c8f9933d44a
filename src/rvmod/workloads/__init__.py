"""What is measured. protocol.py says what a workload is, and families.py lists them."""
