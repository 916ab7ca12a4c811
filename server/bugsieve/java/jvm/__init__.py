"""The warm JVM that compiles candidates in memory and runs JUnit."""
