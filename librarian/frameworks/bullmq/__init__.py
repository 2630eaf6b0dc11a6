"""BullMQ and Bull, on their own and in NestJS."""
