"""Arrays only: storage, the weighted SVD, and clouds of points."""
