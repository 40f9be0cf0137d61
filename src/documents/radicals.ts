// A font draws a character and its radical with one glyph, and programs that print to PDF often record the radical.

/** Unicode's Equivalent_Unified_Ideograph, for the radicals that NFKC leaves. */
const RADICALS =
  '⺁⺂⺃⺄⺅⺆⺈⺉⺊⺋⺌⺍⺎⺏⺐⺒⺓⺔⺖⺗⺘⺙⺛⺜⺝⺞⺟⺠⺡⺢⺣⺤⺥⺦⺧⺨⺩⺫⺬⺭⺯⺰⺱⺲⺳⺴⺶⺹⺺⺻⺼⺾⺿⻀⻁⻂⻃⻄⻅⻆⻈⻉⻋⻌⻍⻎⻏⻐⻑⻒⻓⻔⻖⻗⻘⻙⻚⻛⻜⻝⻟⻠⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳'
const IDEOGRAPHS =
  '厂乛乚乙亻冂刀刂卜㔾小小兀尣尢巳幺彑忄心扌攵旡日月歺母民氵氺灬爫爫丬牛犭王目示礻糹纟罓罒㓁冗羊耂肀聿肉艹艹艹虎衤覀西见角讠贝车辶辶辶邑钅長镸长门阝雨青韦页风飞食飠饣马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟'

/** Where those give a form that Chinese text hardly uses (戶, 靑) or none, and one rare twin of a common character. */
const USUAL: Record<string, string> = { '\u2f3e': '户', '\u2fad': '青', '\u2e95': '彐', '\u3b35': '胶' }

/** Also spells out ligatures and compatibility ideographs. Full-width punctuation, which NFKC would change, stays. */
export function withoutLookAlikes(text: string): string {
  return text.replace(
    /[\u2e80-\u2fdf\u3b35\uf900-\ufb06]/g,
    (character) => USUAL[character] ?? IDEOGRAPHS[RADICALS.indexOf(character)] ?? character.normalize('NFKC'),
  )
}
