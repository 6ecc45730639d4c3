"""Who is the customer, and who the agent."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from ..core.turns import AGENT, CUSTOMER
from .names import name_key

NAMES = {
    CUSTOMER: "customer user enduser usr human client visitor caller requester prompter cliente kunde kundin klant",
    AGENT: "agent assistant bot chatbot gpt chatgpt operator support agente atendente",
}
# These tell a role only in a column of roles: as a speaker, "Guest" may be a podcast's and "Ai" a first name.
MARKS = {
    CUSTOMER: "guest lead contact inbound incoming in",
    AGENT: "admin team teammate staff business ai model outbound outboundapi outboundreply outgoing out",
}
ROLE_OF_NAME = {name: role for role, names in NAMES.items() for name in names.split()}
ROLE_OF_MARK = ROLE_OF_NAME | {mark: role for role, marks in MARKS.items() for mark in marks.split()}
# For a column of yes and no: whom each means.
FLAGS = dict.fromkeys(("inbound", "iscustomer", "fromcustomer", "isuser"), (CUSTOMER, AGENT))
FLAGS |= dict.fromkeys(("outbound", "isagent", "fromagent", "isbot"), (AGENT, CUSTOMER))
ANSWERS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), 0) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0"), 1
)
TAGGED = re.compile(r"[\[(]([\w -]+)[\])]")


def letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", unicodedata.normalize("NFKC", text).lower())


@lru_cache(maxsize=1024)
def role_of_mark(mark: str) -> str | None:
    return ROLE_OF_MARK.get(letters(mark))


@lru_cache(maxsize=1024)
def role_of_name(name: str) -> str | None:
    """For names such as "Customer", "agent_2", "[Agent] Bo", "Bo (agent)" and "Support agent"."""
    if name == "AI" or name.lower().endswith(" agent") or name.startswith("Agent "):
        return AGENT
    return next(filter(None, (ROLE_OF_NAME.get(letters(part)) for part in [name, *TAGGED.findall(name)])), None)


def mark_of_flag(column: str, value: Any) -> Any:
    """A cell of a column such as `inbound` as the role that it means. Other columns' cells pass unchanged."""
    answer = ANSWERS.get(str(value).strip().lower())
    return value if answer is None else FLAGS[name_key(column)][answer]
