"""Scenarios of one variable, each with the value at which its verdict turns from false to true.

A key names the thresholds that put the turn there, and then the situation.
"""
