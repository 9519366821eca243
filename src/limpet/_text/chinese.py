"""Word lists for Chinese, which has no spaces to say where its words end."""

import re

# Question words, particles and pronouns. They are also parts of other words, so they count less, not nothing.
FUNCTION_WORDS = re.compile(
    "为什么|什么时候|怎么样|是不是|有没有|什么|怎么|哪里|哪儿|哪个|哪些|多少|多久|如何|请问|我们|你们|他们|一下|一个|这个|那个"
    "|[的了吗呢吧啊呀是在有和与我你他她它谁哪几啥这那个都也还就要会把被给]"
)
