// The entry of a thread that reads one document at a time. Each library is loaded when it is first needed.
import { parentPort, workerData } from 'node:worker_threads'
import { CohortError, phraseOf } from '../contract/errors.ts'
import type { Answer, Job } from './readers.ts'
import { damaged, type Reading } from './reading.ts'

async function read({ bytes, name, format }: Job): Promise<Reading> {
  if (format === 'pdf') return (await import('./pdf.ts')).readPdf(bytes, name, workerData as string)
  if (format === 'html') return (await import('./html.ts')).readHtml(bytes, name)
  return (await import('./office.ts')).readOffice(bytes, name, format)
}

parentPort?.on('message', async (job: Job) => {
  const answer: Answer = await read(job).catch((error: unknown) => ({
    refusal: phraseOf(error instanceof CohortError ? error : damaged(job.name, error)),
  }))
  parentPort?.postMessage(answer, [])
})
