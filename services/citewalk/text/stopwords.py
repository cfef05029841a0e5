"""English function words, which say nothing of a paper's subject."""

_WORDS = """
a about above across after again against al all almost along already also although always am
among an and another any are around as at be because been before behind being below beside
besides between beyond both but by can cannot could did do does doing done down due during each
eg either else et etc even ever every few for from further had has have having he hence her here
hers herself him himself his how however i ie if in inside instead into is it its itself just
less many may me might more moreover most much must my myself namely neither nevertheless no
none nor not now of off often on once one only onto or other others otherwise our ours ourselves
out over own per perhaps quite rather same several shall she should since so some such than that
the their theirs them themselves then there thereby therefore these they this those though
through throughout thus to together too toward towards under unless until up upon us use used
uses using versus very via vs was we well were what whatever when whenever where whereas whereby
wherein whether which while who whom whose why will with within without would yet you your yours
"""

STOP_WORDS = frozenset(_WORDS.split())
