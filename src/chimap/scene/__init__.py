"""What each picture shows, as data: decided once for every renderer."""
