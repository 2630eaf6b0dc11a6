"""Prisma."""
