"""Drivers that run the tacit command on Hadoop and on Spark."""
