"""What deeplo needs of the operating system: files, optional libraries, and the ways of Windows."""
