import threading


def use():
    import slow_module  # @reimports
    return slow_module


user = threading.Thread(name="user", target=use)
user.start()
user.join()  # @joins_in_import
