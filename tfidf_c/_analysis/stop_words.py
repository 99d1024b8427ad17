"""The built-in stop lists: function words only, so that no subject is lost with them."""

# A contraction stops both its parts, so "won't" and "I'd" are left out: they would take the verb
# "won" and the letter of "vitamin D" with them.
_ENGLISH = """
a an the this that these those each every either neither some any all both few many much more most
other others another such same several no
i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself
she her hers herself it its itself they them their theirs themselves
who whom whose which what when where why how here there
am is are was were be been being have has had having do does did doing
can cannot could may might must shall should will would
about above across after against along among around as at before below between by down during for
from in into of off on onto out over per since through to toward towards under until up upon via
with within without
and or but nor so yet if then than because although though while whereas whether unless
however therefore thus also not only very too just again
it's we're we've we'll don't doesn't didn't isn't aren't wasn't weren't hasn't hadn't
couldn't shouldn't wouldn't
"""

_SIMPLIFIED = """
的 地 得 之 了 着 过 所 等 等等 吗 呢 吧 啊 呀 嘛 啦 哦 么 而已 似的 的话 我 你 您 他 她 它
我们 你们 他们 她们 它们 咱们 自己 大家 其 其他 其它 其中 其余 彼此 这 那 此 该 各 每 某
这个 那个 这些 那些 这样 那样 这么 那么 这种 那种 这里 那里 这是 各种 各个 每个 某些 任何
所有 一切 如此 谁 哪 什么 怎么 怎样 如何 为什么 哪个 哪些 哪里 多少 个 些 一个 一些 一种
有些 许多 很多 在 于 从 自 向 往 对 把 被 给 让 将 以 为 由 与 跟 比 按 至 到 对于 关于 由于
根据 按照 通过 经过 为了 除了 随着 作为 基于 针对 至于 上 下 中 内 里 时 前 后 之间 之中
之前 之后 以上 以下 以前 以后 以来 和 及 或 而 且 并 但 则 即 若 如 因 以及 或者 还是 而且
并且 但是 可是 不过 然而 因为 所以 因此 因而 从而 于是 如果 虽然 尽管 即使 无论 只要 只有
不但 不仅 然后 此外 另外 同时 否则 以便 是 有 没 没有 不 不是 就是 未 能 会 要 可 可以 能够
可能 应 应该 必须 不能 不会 也 都 就 才 又 再 还 只 仅 均 却 便 仍 已 曾 很 更 最 较 太 已经
曾经 正在 仍然 非常 是否
"""

# The same words, where Taiwan or Hong Kong writes them otherwise.
_TRADITIONAL = """
著 過 嗎 麼 的話 我們 你們 他們 她們 它們 咱們 其餘 這 該 這個 那個 這些 這樣 那樣 這麼 那麼
這種 那種 這裏 這裡 那裏 那裡 這是 各種 各個 每個 誰 什麼 怎麼 怎樣 爲什麼 為什麼 哪個 哪裏
哪裡 個 一個 一種 許多 於 從 對 給 讓 將 爲 為 與 對於 關於 由於 根據 通過 經過 爲了 為了
隨着 隨著 作爲 作為 基於 針對 至於 內 裏 裡 時 後 之間 之後 以後 以來 並 則 還是 並且 不過
因爲 因為 從而 於是 雖然 儘管 無論 不僅 然後 同時 否則 沒 沒有 會 能夠 應 應該 必須 不會 還
僅 卻 較 已經 曾經 甚麼
"""

STOP_LISTS: dict[str, tuple[str, ...]] = {
    "english": tuple(_ENGLISH.split()),
    "chinese": tuple((_SIMPLIFIED + _TRADITIONAL).split()),
}
