"""Where a server has put its page."""


def page_of(server):
    return server.wait_for(r"The page is at (\S+)\n")[1]
