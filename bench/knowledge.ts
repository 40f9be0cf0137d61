import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import type { StoredFile } from '../src/contract/fields.ts'
import { createKnowledgeThread } from '../src/knowledge/thread.ts'
import { docx } from '../test/support/documents.ts'
import { compare, launch, megabytesAtRest, ratio, timed, type Row } from './measure.ts'

const WORKER = new URL('../lib/knowledge-worker.js', import.meta.url)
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
  yield await growingFile()
  yield* importing()
  yield* searching()
}

/** The mean, since a median would hide the few searches that have to wait. */
async function growingFile(): Promise<Row> {
  await using host = await launch()
  const line = (number: number): string =>
    `2026-01-01 INFO request${number} served in ${number % 97} ms by word${number % 89}\n`
  const log = Array.from({ length: 180_000 }, (_, number) => line(number)).join('')
  const folder = await host.folder({ 'app.txt': log, 'notes.md': 'The budget is approved.' })
  const index = createKnowledgeThread(WORKER, await host.folder())
  await using _ = { [Symbol.asyncDispose]: index.close }
  const hits = async (query: string): Promise<number> =>
    (await index.search([{ name: 'docs', folder, closed: [] }], query)).hits.length
  async function meanMs(): Promise<number> {
    let total = 0
    for (let round = 0; round < 200; round++) total += await pause(50).then(() => timed(() => hits('budget')))
    return total / 200
  }
  await hits('budget')
  const atRest = await meanMs()
  let number = 1_000_000
  const writer = setInterval(() => appendFileSync(join(folder, 'app.txt'), line(number++)), 500)
  const growing = await meanMs().finally(() => clearInterval(writer))
  if ((await hits('request1000000')) === 0) throw new Error("The log's new lines were not indexed.")
  return ratio('Knowledge search while a 10 MB file keeps growing, against at rest', [growing, atRest], 3)
}

async function* importing(): AsyncIterable<Row> {
  async function importOf(count: number): Promise<{ ms: number; megabytes: number }> {
    await using host = await launch()
    const { id: libraryId } = await host.call('library.create', { name: 'Library' })
    const files: StoredFile[] = []
    for (let file = 0; file < count; file++) {
      const text = Array.from({ length: 10 }, (_, part) => textOf(file * 10 + part)).join('\n')
      files.push(
        await (file % 2
          ? host.upload(`${file}.md`, text)
          : host.upload(`${file}.docx`, new Uint8Array(await docx(text)))),
      )
    }
    const ms = await timed(async () => {
      await host.call('library.import', { libraryId, files })
      await host.until('library.list', {}, ({ libraries }) =>
        libraries[0]?.files.every(({ state }) => state === 'draft'),
      )
      await host.call('library.publish', { libraryId })
    })
    return { ms, megabytes: await megabytesAtRest(host, 0) }
  }
  const [many, few] = [await importOf(1000), await importOf(100)]
  yield ratio('Importing 1,000 files against 100', [many.ms, few.ms], 10)
  yield ratio('Host memory after importing 1,000 files against 100', [many.megabytes, few.megabytes], 10, 'MB')
}

async function* searching(): AsyncIterable<Row> {
  await using host = await launch()
  const searcherOf = async (count: number): Promise<{ search(query: string): Promise<unknown> } & AsyncDisposable> => {
    const folder = await host.folder(
      Object.fromEntries(Array.from({ length: count }, (_, file) => [`${file % 100}/${file}.md`, textOf(file)])),
    )
    const index = createKnowledgeThread(WORKER, await host.folder())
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
