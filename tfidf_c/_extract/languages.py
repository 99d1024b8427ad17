"""What keywords need to know of each language beyond its stop list."""

from __future__ import annotations

import re
from typing import NamedTuple

from tfidf_c._analysis.stop_words import STOP_LISTS


class Language(NamedTuple):
    """Lists of words with spaces between. csrc/extract/api.h says what each trait does."""

    fillers: str = ""  # a search may need them, so no stop list has them, but they name no subject
    unfit: str = ""  # dates and verbs: no keywords either, but of weight in a summary
    connectors: str = ""
    loose_connectors: str = ""
    before_verb: str = ""
    after_verb: str = ""
    after_noun: str = ""
    elided: str = ""
    proper: str = ""
    titles: str = ""  # abbreviations that start a name: "St. Louis"
    stressed: str = ""  # short stop words that are put in capitals for stress, so no acronyms
    # Endings, as regular expressions. The stemmer must take off what one matches, but not what
    # it looks behind at.
    modifier_endings: str = ""
    weak_endings: str = ""
    verb_endings: str = ""
    longest_clitic: int = 2
    capitalises_nouns: bool = False


ENGLISH = Language(
    fillers="""say says said saying ask asked get gets got getting go goes went
    gone going make makes made take takes took taken given come comes came become
    becomes became see saw seen seem seems know knew known think want wants uses used using shows
    showed shown found include includes included including like one ones two three four five six
    seven eight nine ten hundreds thousands mr mrs ms dr prof et al etc
    now still even ever never often
    always already almost rather quite well less least enough ago away instead despite something
    anything nothing everything someone anyone everyone according whatever whoever else elsewhere
    everybody nobody sometimes together maybe please yes thereby nevertheless once except behind
    beyond throughout vs various""",
    unfit="""today yesterday tomorrow tonight last year years months weeks days monday tuesday
    wednesday thursday friday saturday sunday january february april june july august september
    october november december met held led paid sent began brought kept felt ran rose fell grew
    spoke wrote bought sold built need needs tell tells told give gives gave million billion
    trillion percent""",
    connectors="of de da di du del van von der bin al",
    loose_connectors="the for",
    before_verb="can cannot could might must shall should will would not i we you he she they who",
    after_verb="a an the its their his our your them him",
    proper="a may will one two three four five six seven eight nine ten last april june august",
    titles="st mt ft",
    stressed="a all am an and any are be but can do for get has if in is may my new no nor not now "
    "of off on one or our out the to too two up was we why you",
    modifier_endings="(?<=e)d|ly",
)

LANGUAGES = {
    "english": ENGLISH,
    "chinese": ENGLISH,  # their words are told by their script, so they mix
    "japanese": ENGLISH,
    "thai": ENGLISH,
    "german": Language(
        fillers="""sagte sagt sagten gibt gab geben geht ging gehen kommt kam kommen macht machen
        lässt lassen zwei drei vier fünf zehn heute gestern jetzt immer oft etwa rund fast bereits
        bisher seitdem erst ganz gar eher meist einfach laut mal herr dr prof ca usw z b erste
        ersten erster erstes zweite zweiten dritte dritten weiter weitere weiteren weiteres weniger
        wenige wenigen eigene eigenen eigener eigenes ganze ganzen später gerade diejenigen mancher
        einiges vergangenen zunächst derzeit vielleicht eben niemand jemand einmal nie zurück""",
        unfit="""jahr jahre jahren jahres uhr prozent millionen milliarden montag dienstag mittwoch
        donnerstag freitag samstag sonntag januar februar märz april mai juni juli august september
        oktober november dezember beispiel""",
        loose_connectors="von van der für am",
        after_verb="ich du er sie wir sich man",
        stressed="nie nur und",
        modifier_endings="e|e[mnrs]",
        capitalises_nouns=True,
    ),
    "french": Language(
        fillers="""dit dire déclaré indiqué annoncé fait faire font été va vont permet agit deux
        trois quatre cinq dix bien toujours jamais souvent environ hier aujourd hui désormais
        notamment mme etc certain certaine assez plutôt divers diverses différents différentes
        nombreux nombreuses outre sauf surtout rien quant concernant derrière devant abord voici
        voilà quiconque quelconque auxquels auxquelles ailleurs enfin fois presque parfois""",
        unfit="""an ans année années lundi mardi mercredi jeudi vendredi samedi dimanche janvier
        février mars avril mai juin juillet août septembre octobre novembre décembre
        millions milliards""",
        connectors="de du des d",
        loose_connectors="la l",
        before_verb="je j tu il elle on ils elles se s ne n qui ont peut peuvent doit doivent",
        after_verb="le la les l un une ses son sa leur leurs",
        elided="c d j l m n s t qu jusqu lorsqu puisqu",
        proper="le la les mars",
        stressed="pas ne et ou non",
        verb_endings="aient|ait|ront|ra|(?<=er)a|ez",
    ),
    "spanish": Language(
        fillers="""dijo dice afirmó explicó hace hacer hizo va van dos tres cuatro cinco diez bien
        siempre nunca casi ahora hoy ayer sr sra etc uno vez veces través embargo todavía incluso
        junto alrededor pesar demás cerca nadie poca pocas éstos éstas propio propia propios
        propias debido respecto dicho fuera primer primera ejemplo hacen decir""",
        unfit="""año años lunes martes miércoles jueves viernes sábado domingo enero febrero marzo
        abril mayo junio julio agosto septiembre octubre noviembre diciembre millones""",
        connectors="de del",
        loose_connectors="la las los y",
        before_verb="se le les nos ha han había puede pueden debe deben",
        after_verb="el la los las un una su sus",
        proper="el la los las domingo julio",
        stressed="no muy",
        verb_endings="ó|aron|ieron|aban?|ando|iendo|[aei]rán?|mente",
    ),
    "portuguese": Language(
        fillers="""disse diz afirmou faz fazer fez dois duas três quatro cinco dez bem sempre nunca
        quase agora hoje ontem cerca sr sra etc vez vezes bastante próprio própria próprios
        próprias partir talvez perto atrás diante logo sim pouca daqueles daquelas nesses nessas
        exemplo primeiro primeira""",
        unfit="""ano anos feira sábado domingo janeiro fevereiro março abril maio junho julho agosto
        setembro outubro novembro dezembro milhões bilhões""",
        connectors="de do da dos das",
        before_verb="ele ela eles elas pode podem deve devem vai vão",
        after_verb="o os um uma seu sua seus suas",
        proper="são janeiro",
        stressed="não",
        verb_endings="ou|[aei]ram|avam?|[aei]ndo|[aei]rá|mente",
    ),
    "italian": Language(
        fillers="""detto dice fa fare fatto stati state due tre quattro cinque dieci bene sempre
        mai spesso quasi ora oggi ieri circa ecc prima primo insieme proprio propria vari varie
        volta abbastanza qualunque alcuna perciò certo certa certi oltre chiunque fuori tranne
        altrimenti coloro qualcuno ognuno nulla niente perchè infatti nemmeno ossia po no
        secondo""",
        unfit="""anno anni lunedì martedì mercoledì giovedì venerdì sabato domenica gennaio febbraio
        marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre milioni
        miliardi""",
        connectors="di d da del della dell dei degli delle",
        before_verb="si ha hanno può possono deve devono viene vengono",
        after_verb="il lo la i gli le l un uno una",
        elided="c d l un all dell dall nell sull quest quell",
        proper="il la",
        stressed="non",
        verb_endings="[aei]rà|[aei]ranno|[ae]ndo|avano|mente",
    ),
    "dutch": Language(
        fillers="""zei zegt gaat gaan ging komt komen kwam maakt maken twee drie vier vijf tien
        altijd nooit vaak ongeveer bijna vandaag gisteren weer eerste eerst enkel enige eigen
        minder steeds weinig vooral opnieuw zelfde misschien iemand anderen doen doet net
        bijvoorbeeld aangezien verder eerder later gewoon totdat anders gedurende alhoewel""",
        unfit="""jaar jaren maandag dinsdag woensdag donderdag vrijdag zaterdag zondag januari
        februari maart april mei juni juli augustus september oktober november december miljoen
        miljard procent""",
        connectors="van",
        loose_connectors="de den der",
        before_verb="te",
        after_verb="ik hij we wij ze zich",
    ),
    "russian": Language(
        fillers="""сказал сказала заявил заявила сообщил сообщила сообщили сообщает отметил
        отметила рассказал рассказала словам стал стала стало стали имеет имеют один одна одно
        одного одной два две двух три трёх трех четыре пять десять сейчас теперь сегодня вчера
        всегда часто обычно почти просто именно например кстати помощью числе образом случае г т д
        е ул больше меньше слишком наиболее иногда ничего никогда оба раз снова пор сих чаще мало
        самом самой самих самого самый самые наконец хоть рядом раньше дальше время ранее согласно
        благодаря несмотря вновь опять""",
        unfit="""год года году годы годов лет января февраля марта апреля мая июня июля августа
        сентября октября ноября декабря понедельник вторник четверг пятницу субботу воскресенье
        тысяч тысячи млн млрд""",
        before_verb="я ты он она мы вы они можно нельзя может могут чтобы",
        modifier_endings="ый|ая|ое|ые|ых|ым|ыми|ого|ому|ую|их|(?<=[кчшщ])(?:и[ейм]|ими)|(?<=н)ой",
        weak_endings="л[аио]?|(?<=[аи]л)и|(?<=[жш]ет)|ит|ен[ао]?|(?<=[ая])н[оы]?|(?<=[^к]н)о",
        verb_endings="(?<=[тл])ся|сь|ть|[ею]т|[еий]те|ены",
    ),
    "turkish": Language(
        fillers="""dedi söyledi belirtti yaptı yapılan iki üç dört beş bugün dün şimdi nedenle
        olsun olmayan olsa zaten olmadığı yoksa kimse şey belki yerine olmaz olursa aslında kez""",
        unfit="yıl yılı yılında milyon milyar yüzde",
        weak_endings="(?<=[lnr]d[ıiuü])|(?<=[çkşt]t[ıiuü])|(?<=c[ae]k)|(?<=ğ[ıiuü]n[ıiuü])",
        verb_endings="(?<=[ıiuü]yor)|(?<=m[ıiuü]şt[ıiuü]r)|(?<=m[ae]kt[ae]d[ıi]r)",
        longest_clitic=12,
    ),
    "arabic": Language(
        fillers="""قال قالت وقال وقالت أضاف وأضاف أكد وأكد اليوم أمس الآن نفسه واحد بشكل عدم حاليا
        بسبب أعلن أعلنت""",
    ),
    "hindi": Language(fillers="कहा बताया दो तीन आज अब दिया लिया"),
    "hebrew": Language(fillers="אמר אמרה אחד אחת היום"),
    "persian": Language(fillers="گفت افزود امروز دو سه"),
}

# By which a text's language is found. Hebrew and Persian have no stemmer, and so no preset.
FUNCTION_WORDS = {name: own for name, own in STOP_LISTS.items() if name != "chinese"} | {
    "hebrew": """של את על עם אל מן בין עד אחרי לפני לפי כדי בלי אני אתה הוא היא אנחנו אתם הם הן זה
    זו זאת אלה אשר כי אם או אבל אך גם רק לא אין יש כל כמה מה מי איך כאשר כמו כך אז עוד כבר יותר מאוד
    היה הייתה היו יהיה להיות יכול ניתן לו לה להם לי בו בה שלו שלה שלהם אותו אותה
    ולא שלא וגם""".split(),
    "persian": """و در به از که را با برای بر تا این آن یک هر همه هم نیز یا اما ولی اگر چون چه من تو
    او ما شما آنها آن‌ها وی خود است هست نیست هستند بود بودند باشد شد شده شدند شود می‌شود کرد کرده
    کردند کند می‌کند می‌کنند دارد دارند داد می‌دهد خواهد باید می ها های بین پس روی
    دیگر بسیار""".split(),
}
UNITS = "mg g kg km m cm mm ml lb oz mph kw mw kb mb gb tb am pm км кг м см руб"

# These three hold in a text of any language, since each has a script of its own.
CHINESE = Language(
    fillers="""说 认为 表示 表明 显示 发现 提出 指出 给出 介绍 探讨 进行 具有 采用 使用 利用
    得到 成为 包括 存在 出现 需要 开始 主要 不同 一定 目前 相关 有关 方面 本文 结果 结论 說
    認為 顯示 發現 給出 介紹 探討 進行 採用 成為 出現 開始 相關 有關 結果 結論 亦 颇 頗
    牠 牠们 牠們 整个 整個 著名 后来 後來 当时 當時 又称 又稱 亦称 亦稱 称为 稱為 简称 簡稱
    俗称 俗稱 位于 位於 属于 屬於 获得 獲得 之内 之內 无法 無法""",
    before_verb="也 都 就 才 又 再 还 還 已 已经 已經 曾 会 會 要 可以 能够 能夠 必须 必須 很 太",
    after_verb="了 着",
    after_noun="是 等 中 技术 技術 方法 算法 系统 系統 模型 理论 理論 领域 領域",
)
CHINESE_MEASURES = """年代 年度 年级 月份 世纪 世紀 小时 小時 公分 号线 部分 部门 个月 個月
个百分点 年 月 日 个 個 只 台 部 辆 輛 吨 噸 名 件 条 條 张 座 架 艘 家 届 屆 例 首 匹 份 棵 枚
颗 顆 册 冊 篇 栋 棟 幢 亩 畝 瓶 杯 袋 盒 幅 盏 盞 头 頭 块 塊 笔 筆 款 双 雙 岁 歲""".split()
JAPANESE_FILLERS = "場合 必要 可能 以下 以上 今回 現在 今後 一方 使用 利用 自分 非常 多数 同様"
# What may follow a Japanese noun. Any other hiragana is the ending of a verb or an adjective.
JAPANESE_PARTICLES = re.compile("[はがをにのとでもへやだ]|から|まで|より|など|さん|たち|ほど|か$")
THAI_FUNCTION_WORDS = """และ หรือ แต่ ที่ ซึ่ง ของ ใน เป็น คือ มี ได้ ให้ จะ ว่า กับ จาก
โดย เพื่อ เพราะ ไม่ นี้ นั้น แล้ว ก็ ยัง อยู่ ไป ถึง เมื่อ ต้อง สามารถ อย่าง ทุก หลาย มาก
กว่า ด้วย เช่น ทำ ใช้ ช่วย จึง ถ้า หาก ฉัน เขา เรา ทั้ง ต่อ สำหรับ เกี่ยว ระหว่าง กำลัง ครับ
ค่ะ ที่สุด ตาม ไว้ ภายใน ภายใต้ เนื่องจาก ช่วยเหลือ กระทำ ตลอด สิ่ง ทั้งหมด เท่านั้น กรุณา โปรด ควร เคย
ต้องการ ชอบ กิน อาจ ขึ้น ส่วนใหญ่ ต่อไป ดังนั้น อีก""".split()
