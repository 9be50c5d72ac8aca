"""What `photolocate serve` does on its own machine: starting and stopping Ray and Redis."""
