"""The substepping solver for lasting contacts and joints."""
