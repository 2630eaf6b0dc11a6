"""Evaluates the Python code that wires an application together, without running it.

Routes in Python are built by ordinary code: lists, loops, factories and subclasses. So that code is interpreted, and
each call into a library is recorded as a `Thing`. A framework's folder reads those records. Nothing here has any
effect, and every step is counted against a limit.
"""
