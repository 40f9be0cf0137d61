// The rules that each sandbox can't keep, in words for the person.
import { tmpdir } from 'node:os'
import type { SandboxStatus } from '../../../contract/oversight.ts'
import { say, type Phrase } from '../../../contract/phrase.ts'
import { BY_LIMIT, type Marking } from './processes.ts'
import { keepsRootPowers, sandboxOf, type SandboxName } from './sandboxes.ts'
import type { ConfiningContext } from './types.ts'

const READS_DATA = say(
  "A member's command can read DSH's home and Cohort's data, including your model key. Its file tools can't.",
  '成员的命令可以读取 DSH 主目录和 Cohort 的数据，包括你的模型密钥；其文件工具则不能。',
)
const CALLS_HOST = say(
  "A member's command can call DSH and Cohort in your name. Only one that spells out DSH's address is refused.",
  '成员的命令可以用你的名义调用 DSH 和 Cohort；只有直接写出 DSH 地址的命令会被拒绝。',
)
const OUTLIVES = say(
  'A process that a command detaches on purpose can outlive its run.',
  '命令刻意分离出去的进程，可能在运行结束后继续存在。',
)
const READS_VARIABLES = say(
  "A command can look up the variables that DSH was started with. Keep keys in DSH's settings instead.",
  '命令可以查到启动 DSH 时的环境变量。请改为把密钥保存在 DSH 的设置中。',
)
const FINDS_PACKAGES = say(
  "While dataRoot is inside DSH's profile, as it is by default, Node and npm can take DSH's packages for a worktree's or an agent's own.",
  'dataRoot 位于 DSH 的 profile 目录内时（默认如此），Node 和 npm 可能把 DSH 的包当成工作树或 Agent 自己的包。',
)
const NO_COMMANDS = say(
  'DSH has no working sandbox, so members can run commands and checks only with full access. On Linux, install bubblewrap and restart DSH.',
  'DSH 没有可用的沙箱，成员只有在完全访问权限下才能运行命令和检查。在 Linux 上请安装 bubblewrap 并重启 DSH。',
)
const NO_PRLIMIT = say(
  `${CALLS_HOST.en} Install prlimit (util-linux) and restart DSH to refuse them all.`,
  `${CALLS_HOST.zh}安装 prlimit（util-linux）并重启 DSH 后，此类调用都会被拒绝。`,
)

const GAPS: Record<SandboxName, Phrase[]> = {
  bubblewrap: [],
  Landlock: [
    say(
      'A command that sets out to hide its processes can outlive its run and call DSH in your name. Install bubblewrap and restart DSH to prevent that.',
      '刻意隐藏自身进程的命令，可能在运行结束后继续存在，并用你的名义调用 DSH。安装 bubblewrap 并重启 DSH 即可避免。',
    ),
    FINDS_PACKAGES,
  ],
  Seatbelt: [
    say(
      "A command's attempt to call DSH is refused, but you are told only if it spells out DSH's address.",
      '命令调用 DSH 的尝试会被拒绝，但只有它直接写出 DSH 地址时才会通知你。',
    ),
    READS_VARIABLES,
    OUTLIVES,
  ],
  'Windows ACL': [READS_DATA, CALLS_HOST, FINDS_PACKAGES],
}

/** Asks DSH how it would confine a command, since only its answer shows which sandbox it has chosen. */
export async function sandboxStatus(ctx: ConfiningContext, marking: Marking | null): Promise<SandboxStatus> {
  const unknown = { name: null, gaps: [READS_DATA, CALLS_HOST, OUTLIVES] }
  const sandbox = ctx.get('sandbox')
  if (!sandbox) return unknown
  try {
    const { argv } = await sandbox.confine(['true'], { mode: 'read-only', workspaceRoot: tmpdir() })
    const name = sandboxOf(argv.slice(0, -2))
    if (!name) return unknown
    const gaps = [...GAPS[name]]
    if (process.platform === 'linux' && marking !== BY_LIMIT) gaps.push(NO_PRLIMIT)
    if (name === 'Landlock' && keepsRootPowers()) gaps.push(READS_VARIABLES)
    return { name, gaps }
  } catch {
    return { name: null, gaps: [NO_COMMANDS] }
  }
}
