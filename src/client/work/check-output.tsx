import type { ReactNode } from 'react'
import type { CheckRun, NamedRun } from '../../contract/checks.ts'
import { call } from '../api/call.ts'
import { useTask } from '../api/queries.ts'
import { t } from '../language.ts'
import { Button, Problem, type Tone } from '../ui/basics.tsx'
import { saveAs } from '../ui/form.tsx'

/** A longer text would stall the page, and is saved as a file. */
const SHOWN_CHARACTERS_MAX = 500_000

export function endOf({ exitCode, hung }: CheckRun): [Tone, string] {
  if (exitCode === 0) return ['good', t('Passed', '通过')]
  if (hung) return ['bad', t('Hung, and was ended', '卡住，已被结束')]
  return ['bad', t(`Exit status ${exitCode ?? 'none'}`, `退出码 ${exitCode ?? '无'}`)]
}

export function CheckOutput({ run }: { run: Pick<NamedRun, 'command' | 'output' | 'logId'> }): ReactNode {
  const { command, output, logId } = run
  const reading = useTask(async (id: string) => {
    const { text } = await call('check.output', { logId: id })
    if (text.length <= SHOWN_CHARACTERS_MAX) return text
    saveAs(URL.createObjectURL(new Blob([text], { type: 'text/plain' })), `${id}.txt`)
    return null
  })
  const whole = reading.variables === logId ? reading.data : null
  return (
    <>
      <pre className="co-code" tabIndex={0}>
        {`$ ${command}\n${whole ?? output}`.trim()}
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
