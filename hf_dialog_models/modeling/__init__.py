"""Utterance encoders, the HGT layer, MIRER and CEICG."""
