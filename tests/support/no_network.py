"""Has the Linux kernel kill this process when any thread, native ones too, makes an internet socket."""

import ctypes
import platform
import socket
import struct
import sys

_SOCKET_CALLS = {"x86_64": 41, "aarch64": 198}
SUPPORTED = sys.platform == "linux" and platform.machine() in _SOCKET_CALLS

_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _KILL_PROCESS = 0x7FFF0000, 0x80000000
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _FILTER_MODE = 22, 38, 2


def forbid_network():
    program = [
        (_LOAD, 0, 0, 0),  # The call's number.
        (_JUMP_IF_EQUAL, 0, 3, _SOCKET_CALLS[platform.machine()]),
        (_LOAD, 0, 0, 16),  # Its first argument.
        (_JUMP_IF_EQUAL, 2, 0, socket.AF_INET),
        (_JUMP_IF_EQUAL, 1, 0, socket.AF_INET6),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _KILL_PROCESS),
    ]
    steps = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(steps)))
    prctl, number = ctypes.CDLL(None, use_errno=True).prctl, ctypes.c_ulong
    assert prctl(_PR_SET_NO_NEW_PRIVS, number(1), number(0), number(0), number(0)) == 0
    assert prctl(_PR_SET_SECCOMP, number(_FILTER_MODE), header, number(0), number(0)) == 0, ctypes.get_errno()
