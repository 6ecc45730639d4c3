"""A WhatsApp chat with its media, from an iPhone or from Android. The documents in it are not conversations."""

from .export import Bundle

BUNDLES = [
    Bundle(marks=["_chat.txt"], holds=["_chat.txt"]),
    Bundle(marks=["*WhatsApp*.txt", "*-WA[0-9]*"], holds=["*WhatsApp*.txt"]),
]
