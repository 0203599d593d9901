# An operator's words. Each id counts once, so a sender may repeat a message until it is answered.
string id
string text
