"""Python's task queues: Celery, RQ, Dramatiq, Huey and Django Q."""
