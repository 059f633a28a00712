"""Shorter forms of the analyses, for a model that runs on the user's own processor."""

from core.analyses.base import Analysis, ReplyT


def small_form(analysis: Analysis[ReplyT]) -> Analysis[ReplyT]:
    return analysis
