import type { ReactNode } from 'react'
import type { CheckRun, NamedRun } from '../../contract/checks.ts'
import { firstFailureIn } from '../../text/command-output.ts'
import { call } from '../api/call.ts'
import { useTask } from '../api/queries.ts'
import { t } from '../language.ts'
import { Button, Problem, type Tone } from '../ui/basics.tsx'
import { saveAs } from '../ui/form.tsx'

/** A longer text would stall the page, and is saved as a file. */
const SHOWN_CHARACTERS_MAX = 500_000
const LINE_ABOVE_PX = 24

export function endOf({ exitCode, hung }: CheckRun): [Tone, string] {
  if (exitCode === 0) return ['good', t('Passed', '通过')]
  if (hung) return ['bad', t('Hung, and was ended', '卡住，已被结束')]
  return ['bad', t(`Exit status ${exitCode ?? 'none'}`, `退出码 ${exitCode ?? '无'}`)]
}

export function CheckOutput({
  run,
}: {
  run: Pick<NamedRun, 'command' | 'output' | 'logId'> & Partial<CheckRun>
}): ReactNode {
  const { command, exitCode, output, logId } = run
  const reading = useTask(async (id: string) => {
    const { text } = await call('check.output', { logId: id })
    if (text.length <= SHOWN_CHARACTERS_MAX) return text
    saveAs(URL.createObjectURL(new Blob([text], { type: 'text/plain' })), `${id}.txt`)
    return null
  })
  const whole = reading.variables === logId ? reading.data : null
  const text = `$ ${command}\n${whole ?? output}`.trim()
  const failure = exitCode === 0 ? -1 : firstFailureIn(text)
  return (
    <>
      <pre className="co-code" tabIndex={0}>
        {failure < 0 ? text : text.slice(0, failure)}
        {failure >= 0 && (
          <span key={failure} ref={scrollBoxTo}>
            {text.slice(failure)}
          </span>
        )}
      </pre>
      {logId !== undefined && !whole && (
        <div>
          <Button disabled={reading.isPending} onClick={() => reading.mutate(logId)}>
            {t('Read all of the output', '查看完整输出')}
          </Button>
        </div>
      )}
      <Problem error={reading.error} />
    </>
  )
}

/** Scrolls the output's own box and not the page, leaving the line above in view. */
function scrollBoxTo(failure: HTMLElement | null): void {
  const box = failure?.parentElement
  if (!box) return
  box.scrollTop += failure.getBoundingClientRect().top - box.getBoundingClientRect().top - LINE_ABOVE_PX
}
