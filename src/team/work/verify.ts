// The job that holds a work's result to the project's checks.
import { say } from '../../contract/phrase.ts'
import type { JobKind } from '../dispatch/kinds.ts'
import { reportToWork } from './report.ts'

export const verify: JobKind = {
  ...reportToWork,
  title: say("The project's checks", '项目检查'),
  needs: (_team, { workId }) => ({ exclusive: [`branch:${workId}`], slot: false, workspace: null }),
  perform: async () => ({}),
}
