import queue

settings = queue.Queue().get()
