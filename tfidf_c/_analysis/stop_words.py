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

# A word that is as often a noun is left out: the French "été" and "or", the Spanish "estado" and
# the Italian "stato". A letter that stands for an elided word, as in "l'eau", is in.
_GERMAN = """
der die das des dem den ein eine einer eines einem einen kein keine keiner keines keinem keinen
dies diese dieser dieses diesem diesen jene jener jenes jenem jenen jede jeder jedes jedem jeden
alle aller alles allem allen beide beiden einige einigen einiger manche manchen mehrere mehreren
viel viele vielen vieler mehr andere anderer anderes anderem anderen solche solcher solches
solchem solchen derselbe dieselbe dasselbe denselben demselben derselben ich mich mir du dich dir
er ihn ihm sie ihr ihnen es wir uns euch sich man selbst etwas nichts mein meine meiner meines
meinem meinen dein deine deiner deines deinem deinen sein seine seiner seines seinem seinen ihre
ihrer ihres ihrem ihren unser unsere unserer unseres unserem unseren euer eure dessen deren denen
wer wen wem wessen was wann wo warum wie welche welcher welches welchem welchen wobei wodurch
womit hier dort da bin bist ist sind seid sei seien war waren wäre wären gewesen habe hast hat
haben habt hatte hatten hätte hätten gehabt werde wirst wird werden wurde wurden würde würden
worden geworden kann kannst können konnte konnten könnte könnten muss musst müssen musste mussten
müsse müsste soll sollen solle sollte sollten will wollen wolle wollte wollten darf dürfen durfte
dürfte mag möchte möchten ab am an ans auf aus außer außerhalb bei beim bis durch für gegen
gegenüber gemäß hinter im in ins innerhalb mit nach neben ohne pro seit statt anstatt trotz über
um unter vom von vor während wegen zu zum zur zwischen aufgrund dabei dadurch dafür dagegen daher
damit danach daran darauf daraus darin darüber darum darunter davon davor dazu und oder aber
sondern denn doch dass ob obwohl weil wenn falls als bevor nachdem indem sobald sodass sofern
sowie sowohl weder entweder bzw also auch außerdem dann deshalb dennoch jedoch allerdings zudem
zwar nicht noch nun nur schon sehr so sogar wieder ja je
"""

_FRENCH = """
le la les l un une des du de d au aux ce cet cette ces c ceci cela ça celui celle ceux celles
chaque chacun chacune tout toute tous toutes quelque quelques plusieurs aucun aucune autre autres
même mêmes tel telle tels telles certains certaines beaucoup peu plus moins je j me m moi tu te t
toi il elle on nous vous ils elles se s soi lui leur leurs eux y en mon ma mes ton ta tes son sa
ses notre nos votre vos qui que qu quoi dont où quand comment pourquoi combien quel quelle quels
quelles lequel laquelle lesquels lesquelles auquel duquel ici là ci être suis es est sommes êtes
sont étais était étions étiez étaient étant fut furent sera serez seront serait seraient soit
soient avoir ai as a avons avez ont avais avait aviez avaient ayant eu eut aura aurez auront
aurait auraient ait aient peut pouvez pouvons peuvent pouvait pourra pourront pourrait pourraient
puisse pu doit devez doivent devait devra devront devrait devraient faut à après auprès autour
avant avec chez contre dans depuis dès durant entre envers hors jusque jusqu lors malgré par parmi
pendant pour près sans selon sous sur vers via afin et ou mais donc ni car si comme lorsque lorsqu
puisque puisqu parce quoique tandis sinon ainsi alors aussi cependant pourtant toutefois néanmoins
puis ensuite ne n pas non très trop tant encore déjà seulement également
"""

_SPANISH = """
el la los las lo un una unos unas al del este esta esto estos estas ese esa eso esos esas aquel
aquella aquello aquellos aquellas éste ésta cada todo toda todos todas algún alguno alguna algunos
algunas ningún ninguno ninguna otro otra otros otras mismo misma mismos mismas tal tales ambos
ambas varios varias cualquier mucho mucha muchos muchas poco pocos más menos algo nada yo me mí tú
te ti él ella ello ellos ellas le les se sí nosotros nosotras nos vosotros os usted ustedes mi mis
tu tus su sus nuestro nuestra nuestros nuestras vuestro vuestra que qué quien quién quienes cual
cuál cuales cuyo cuya cuyos cuyas cuando cuándo donde dónde como cómo cuanto cuánto aquí allí ahí
ser soy eres es somos son era eran fue fueron será serán sería serían sea sean sido siendo estar
estoy estás está estamos están estaba estaban estuvo estará estarán esté estén haber he has ha
hemos han hay había habían hubo habrá habría haya hayan hubiera tener tengo tiene tenemos tienen
tenía tenían tuvo tendrá tenga puede podemos pueden podía podrá podrán podría podrían pueda puedan
pudo debe deben debería deberá a ante antes con contra de dentro desde después durante en entre
hacia hasta mediante para por según sin sobre tras y e o u ni pero sino si porque aunque pues
mientras además así entonces luego también tampoco no muy tan tanto solo sólo ya aún aun
"""

_PORTUGUESE = """
o a os as um uma uns umas ao aos à às do da dos das no na nos nas num numa pelo pela pelos pelas
este esta isto estes estas esse essa isso esses essas aquele aquela aquilo aqueles aquelas deste
desta disto destes destas desse dessa disso desses dessas neste nesta nestes nestas nesse nessa
nisso naquele naquela daquele daquela cada todo toda todos todas tudo algum alguma alguns algumas
nenhum nenhuma outro outra outros outras mesmo mesma mesmos mesmas tal tais ambos vários várias
qualquer muito muita muitos muitas pouco poucos mais menos algo nada eu me mim tu te ti ele ela
eles elas lhe lhes lo la los las se si nós vos você vocês dele dela deles delas nele nela meu
minha meus minhas teu tua seu sua seus suas nosso nossa nossos nossas que quê quem qual quais cujo
cuja quando onde como quanto aqui ali aí lá ser sou é somos são era eram foi foram for forem fosse
será serão seria seriam seja sejam sido sendo estar estou está estamos estão estava estavam esteve
estará esteja estiver haver há havia houve haverá ter tenho tem temos têm tinha tinham teve
tiveram terá terão teria tenha tenham tiver pode podemos podem podia poderá poderão poderia possa
possam deve devem deverá deveria vai vão irá antes após até através com contra de dentro depois
desde durante em entre para perante por sem sob sobre e ou nem mas porém contudo porque pois
embora enquanto portanto além assim então também não tão tanto só apenas já ainda
"""

_ITALIAN = """
il lo la i gli le l un uno una al allo alla ai agli alle all del dello della dei degli delle dell
dal dallo dalla dai dagli dalle dall nel nello nella nei negli nelle nell sul sullo sulla sui
sugli sulle sull col questo questa questi queste quest quel quello quella quei quegli quelli
quelle quell ciò ogni ciascun ciascuno ciascuna tutto tutta tutti tutte qualche qualsiasi alcun
alcuni alcune nessun nessuno nessuna altro altra altri altre stesso stessa stessi stesse tale tali
entrambi molto molta molti molte poco pochi più meno io me mi tu te ti lui lei egli esso essa essi
esse noi ci c ce voi vi loro li si sé ne mio mia miei mie tuo tua tuoi tue suo sua suoi sue nostro
nostra nostri nostre vostro vostra vostri vostre che chi cui quale quali quando dove come perché
quanto qui qua lì là essere sono sei è siamo siete era erano fu furono sarà saranno sarebbe
sarebbero sia siano fosse fossero essendo stata sta stanno viene vengono verrà verranno venga
venne avere aver ho hai ha abbiamo avete hanno aveva avevano ebbe avrà avranno avrebbe abbia
abbiano avuto può possiamo possono poteva potrà potranno potrebbe potrebbero possa deve devono
doveva dovrà dovrebbe dovrebbero a ad attraverso con contro da dentro di d dopo durante fino fra
in per presso senza sopra sotto su tra tramite verso e ed o od oppure né ma però se poiché mentre
sebbene affinché cioè allora anche così dunque inoltre invece poi pure quindi tuttavia non tanto
troppo solo soltanto già ancora
"""

_DUTCH = """
de het een t deze dit die dat elk elke ieder iedere al alle alles beide enkele sommige geen veel
vele meer meest ander andere zulke dezelfde hetzelfde iets niets ik me mij jij je jou u hij hem
zij ze haar wij we ons jullie hen hun zich zichzelf zelf men mijn jouw uw onze wie wat welk welke
wanneer waar waarom hoe waarbij waardoor waarin waarmee waarop waarvan hier daar er zijn ben bent
is was waren geweest hebben heb hebt heeft had hadden gehad worden word wordt werd werden geworden
kunnen kan kun kunt kon konden moeten moet moest moesten mogen mag mocht zullen zal zult zou
zouden willen wil wilt aan achter bij binnen boven buiten door in langs met na naar naast om onder
op over per rond sinds te tegen ten ter tijdens tot tussen uit van vanaf vanuit vanwege via
volgens voor zonder af toe mee daarbij daardoor daarin daarmee daarna daarom daarop daarvan
daarvoor erop ervan ervoor hierbij hiervan hiervoor en of maar want dus als dan omdat doordat
hoewel indien nadat voordat terwijl toen tenzij zodat zodra zoals zowel noch echter bovendien toch
ook niet wel nog nu reeds alleen slechts zeer erg zo zelfs
"""

_RUSSIAN = """
этот эта это эти этого этой этому этим этом эту этих этими тот та то те того той тому тем том ту
тех теми такой такая такое такие такого таком таким такую таких весь вся всё все всего всей всему
всем всю всех всеми каждый каждая каждое каждого каждой каждом любой любые любого некоторые
некоторых несколько нескольких много многие многих более менее другой другая другое другие другого
другом другим другую других другими сам сама само сами я меня мне мной ты тебя тебе тобой он оно
его ему им него нему ним нём нем она её ее ей неё нее ней мы нас нам нами вы вас вам вами они их
ими них ними себя себе собой мой моя моё мое мои моего моей моих твой твоя твои наш наша наше наши
нашего нашей нашем наших ваш ваша ваше ваши вашего вашей вашем вашу ваших свой своя своё свое свои
своего своей своему своим своём своем свою своих своими кто кого кому кем что чего чему чем чём
какой какая какое какие какого каких каким чей который которая которое которые которого которой
которому которым котором которую которых которыми где куда откуда когда почему зачем как сколько
здесь тут там быть есть был была было были буду будем будет будете будут является являются может
можем можете могут мог могла могли можно нельзя надо нужно должен должна должно должны без в во
вместо вне внутри возле вокруг для до за из к ко кроме между на над о об обо около от перед по под
после при про против ради с со среди у через и а но или либо ни да если чтобы хотя пока потому
поэтому поскольку однако зато причём причем также тоже так тогда затем потом не нет бы же ли ведь
вот даже лишь только уже ещё еще очень
"""

_TURKISH = """
bir bu şu o bunu şunu onu buna ona bunda onda bundan ondan bunun onun bununla onunla bunlar onlar
bunları onları bunlara onlara bunların onların böyle şöyle öyle her hep hepsi tüm bütün bazı
birçok birkaç hiç hiçbir herhangi diğer başka aynı çok daha en biri ben beni bana bende benden
benim sen seni sana sende senden senin biz bizi bize bizde bizden bizim siz sizi size sizde sizden
sizin kendi kendisi kendini kendine kim kimi kime kimin ne neyi neden niçin niye nasıl hangi kaç
nerede nereye nereden burada orada idi imiş ise iken değil değildir var vardır yok yoktur olan
olarak olup olmak oldu olduğu olduğunu olur olacak olması olabilir eden edilen edildi edilir eder
ederek edecek etmek etti ettiği ait ancak arasında beri boyunca dair doğru dolayı gibi göre
hakkında için içinde ile ilgili kadar karşı önce rağmen sonra tarafından üzere üzerine üzerinde ve
veya veyahut ya yahut yada ama fakat lakin çünkü eğer hem ki oysa yani diye ayrıca böylece bile da
de dahi hatta sadece yalnızca yine artık henüz pek mı mi mu mü
"""

_ARABIC = """
هذا هذه هذان هاتان هؤلاء ذلك تلك أولئك الذي التي اللذان اللتان الذين اللاتي اللواتي كل بعض جميع أي
أية غير نفس آخر أخرى عدة أكثر أقل مثل ذات أنا نحن أنت أنتم هو هي هما هم هن ما ماذا متى أين كيف
لماذا كم هل هنا هناك حيث كان كانت كانوا يكون تكون يكن ليس ليست تم تمت يتم يمكن يجب قد لقد سوف في
من إلى على عن مع حتى منذ عند لدى بين بعد قبل خلال حول دون بدون ضد نحو عبر فوق تحت أمام ضمن أثناء
به بها بهم له لها لهم لنا لك لي فيه فيها فيهم منه منها منهم عنه عنها عليه عليها عليهم عليك إليه
إليها معه معها بهذا بهذه بذلك لهذا لذلك كذلك بما مما فيما و أو ثم بل لكن لكنه لكنها إن أن أنه أنها
أنهم إنه إنها بأن لأن لأنه لأنها فإن كي لكي إذا إذ لو أما إما كما بينما عندما حين لا لم لن إلا
أيضا فقط جدا وفي ومن وإلى وعلى وعن ومع وبعد وهو وهي وهم وهذا وهذه وذلك والذي والتي وكل وما وكان
وكانت وقد فقد ولا فلا ولم ولن وأن وإن وإذا ولكن
"""

_HINDI = """
यह ये वह वे इस उस इन उन इसे उसे इन्हें उन्हें इसका इसकी इसके उसका उसकी उसके इनका इनकी इनके उनका
उनकी उनके इसमें उसमें इससे उससे उसने उन्होंने इसी उसी ऐसा ऐसी ऐसे एक कोई किसी कुछ कई सब सभी हर
अन्य मैं मुझे मेरा मेरी मेरे हम हमें हमारा हमारी हमारे तुम आप आपको आपका आपकी आपके अपना अपनी अपने
जो जिस जिन जिसे जिसका जिसकी जिसके जिसमें जिससे क्या कौन किस कब कहाँ क्यों कैसे यहाँ वहाँ जहाँ है
हैं हूँ हो था थी थे होगा होगी होंगे होता होती होते होना होने हुआ हुई हुए रहा रही रहे गया गई गए जा
जाता जाती जाते जाएगा सकता सकती सकते चाहिए कर करना करने करता करती करते करें किया किए का की के को ने
से में पर तक लिए साथ द्वारा बाद पहले बिना बारे वाला वाली वाले और या तथा एवं लेकिन परंतु कि क्योंकि
यदि अगर तो जब तब इसलिए जैसे नहीं न भी ही बहुत केवल फिर
"""

# By language. Every name but "chinese" is also that of a Snowball stemmer.
STOP_LISTS: dict[str, tuple[str, ...]] = {
    "english": tuple(_ENGLISH.split()),
    "chinese": tuple((_SIMPLIFIED + _TRADITIONAL).split()),
    "german": tuple(_GERMAN.split()),
    "french": tuple(_FRENCH.split()),
    "spanish": tuple(_SPANISH.split()),
    "portuguese": tuple(_PORTUGUESE.split()),
    "italian": tuple(_ITALIAN.split()),
    "dutch": tuple(_DUTCH.split()),
    "russian": tuple(_RUSSIAN.split()),
    "turkish": tuple(_TURKISH.split()),
    "arabic": tuple(_ARABIC.split()),
    "hindi": tuple(_HINDI.split()),
}
