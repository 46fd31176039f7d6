"""Reading a video once, choosing keyframes, and cutting pictures out of them."""
