"""Which family of workers answers a request whose method the user chooses."""

from citewalk.methods.base import Family
from citewalk.methods.registry import choose_for_context
from citewalk.operations.messages.cite import CiteRequest
from citewalk.operations.messages.recommend import RecommendRequest
from citewalk.operations.recommend import one_for_each_list


def of_first_list(request: RecommendRequest) -> Family:
    return one_for_each_list(request)[0][0]


def of_cite(request: CiteRequest) -> Family:
    [choice] = choose_for_context([request.method], request.params, several=False)
    return choice.method.family
