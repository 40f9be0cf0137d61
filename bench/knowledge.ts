import { createKnowledgeThread } from '../src/knowledge/thread.ts'

import { compare, launch, ratio, timed, type Row } from './measure.ts'

const WORDS = 5000

/** Words follow Zipf's law, so that some are in most files and some in few. */
function textOf(file: number): string {
  const words = Array.from({ length: 200 }, (_, index) =>
    Math.floor(WORDS ** (((file * 7919 + index * 104_729 + file * index) % 10_007) / 10_007)),
  )
  return words
    .map((word) => (word % 2 === 0 ? `word${word}` : String.fromCodePoint(0x4e00 + word, 0x6000 + word)))
    .join(' ')
}

export async function* knowledge(): AsyncIterable<Row> {
  await using host = await launch()
  const searcherOf = async (count: number): Promise<{ search(query: string): Promise<unknown> } & AsyncDisposable> => {
    const folder = await host.folder(
      Object.fromEntries(Array.from({ length: count }, (_, file) => [`${file % 100}/${file}.md`, textOf(file)])),
    )
    const index = createKnowledgeThread(new URL('../lib/knowledge-worker.js', import.meta.url), await host.folder())
    return {
      search: (query) => index.search([{ name: 'docs', folder, closed: [] }], query),
      [Symbol.asyncDispose]: index.close,
    }
  }
  await using large = await searcherOf(10_000)
  await using small = await searcherOf(1000)

  const queries = {
    'two ordinary words': 'word200 word300',
    'a two-character Chinese word': String.fromCodePoint(0x4e00 + 501, 0x6000 + 501),
    'a word that is in every file': 'word2',
  }
  for (const [kind, query] of Object.entries(queries)) {
    yield ratio(
      `Knowledge search for ${kind}, 10,000 files against 1,000`,
      await compare(50, [large, small], ({ search }) => timed(() => search(query))),
      3,
    )
  }
}
