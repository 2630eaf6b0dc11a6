"""What the JavaScript frameworks share: an abstract interpreter, and routes that come from the file tree.

Routers, modules and HTTP clients are plain values in JavaScript, built by closures, loops and classes. So their code is
interpreted, with each package and input as an unknown. Nothing is executed.
"""
