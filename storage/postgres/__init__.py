"""The store on PostgreSQL, which many machines can share."""
