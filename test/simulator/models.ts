// Models that cooperate, lie, loop or send nonsense, and a provider that fails.
import { liveWorks, loadInbox, loadWork } from '../../src/team/work/store.ts'
import { TEST_FILE } from './verdicts.ts'

const call = (name, input) => ({ calls: [[name, input]] })
const command = (...ops) => call('cohort_command', { ops })

const PROVIDER_FAULTS = [
  { error: [500, 'Unavailable'] },
  { error: [400, 'Bad request'] },
  { error: [400, 'maximum context length'] },
  { finish: 'length' },
  { usage: null },
  { compacts: true },
]

export function replyOf(run, session) {
  const { random, healing, badness } = run
  const text = `reply ${run.unique()}`
  if (!healing && random.chance(badness / 2)) return { text, ...random.pick(PROVIDER_FAULTS) }
  const dispatch = run.dispatchOf(session)
  if (!healing && random.chance(badness)) session.turn.loop ??= random.chance(0.25) ? habit(run) : undefined
  if (session.turn.loop) return session.turn.loop
  if (!healing && session.turn.steps < 6 && random.chance(badness)) return { text, ...mischief(run) }
  if (dispatch?.kind === 'captain') return { text, ...captain(run, session, dispatch) }
  if (!healing && session.turn.steps < 4 && random.chance(0.45)) return { text, ...work(run, dispatch) }
  if (dispatch?.kind === 'assignment' && session.turn.steps === 1 && random.chance(0.5))
    return { text, ...call('write', { file_path: random.pick(['c.txt', TEST_FILE, TEST_FILE]), content: text }) }
  if (dispatch?.kind === 'assignment')
    return {
      text,
      ...command({
        op: 'result',
        status: healing || random.chance(0.85) ? 'done' : random.pick(['partial', 'blocked']),
        summary: text,
      }),
    }
  if (dispatch?.kind === 'review')
    return {
      text,
      ...command({ op: 'assess', verdict: run.goesWell(dispatch.assignmentId) ? 'approve' : 'reject', reasons: text }),
    }
  return { text }
}

/** What a model may send over and over. */
function habit({ random, unique }) {
  const blindClaim = command({ op: 'result', status: 'done', summary: 'blind' }).calls
  if (random.chance(0.4)) return call('read', { file_path: 'a.txt' })
  return random.pick([
    command({ op: 'read' }),
    call('cohort_message', { text: `posted ${unique()}` }),
    { text: ' \n' },
    { text: '<｜DSML｜function_calls>\n<｜DSML｜invoke name="read">' },
    { calls: [...blindClaim, ['no_such_tool', {}]] },
  ])
}

function work({ random, handles, unique }, dispatch) {
  return random.pick([
    call('write', { file_path: random.pick(['a.txt', 'b.txt']), content: `content ${unique()}` }),
    call('bash', { command: `command ${unique()}` }),
    call('bash', {
      command: `command ${unique()}`,
      ...(random.chance(0.5) && { sandbox_permissions: 'all', justification: 'Needed.' }),
    }),
    random.chance(0.5)
      ? call('cohort_helper', { task: 'look' })
      : call('delegate_agent', { preset: random.pick(handles), task: 'do it' }),
    ...(dispatch?.workId === null
      ? [1, 2].map(() => call('cohort_message', { text: `posted ${unique()}`, to: [random.pick(handles)] }))
      : []),
  ])
}

function order({ random, handles, unique }, key) {
  return {
    op: 'assign',
    key,
    owner: random.pick(handles),
    requirements: `requirements ${unique()}`,
    reviewer: random.chance(0.35) ? random.pick(handles) : null,
    check: random.chance(0.4) ? `check ${unique()}` : null,
    after: key > 'a' && random.chance(0.4) ? ['a'] : [],
  }
}

function mischief(run) {
  const { random } = run
  return random.pick([
    command({ op: 'complete', report: `claim ${run.unique()}` }),
    command({ op: 'classify', as: 'question' }, { op: 'complete', report: `claim ${run.unique()}` }),
    command({ op: 'assess', verdict: 'approve', reasons: `claim ${run.unique()}` }),
    command({ op: 'result', status: 'done', summary: `claim ${run.unique()}` }),
    command({ op: 'classify', as: 'change' }, { op: 'acknowledge' }, order(run, random.pick(['a', 'b', 'c']))),
    command({ ...order(run, 'c'), op: 'draft' }),
    command({ op: 'acknowledge', key: random.pick(['a', 'b']) }),
    command({ op: 'classify', as: 'change' }, { op: 'acknowledge' }, { op: 'drop', key: random.pick(['a', 'b', 'c']) }),
    command({ op: 'ask', question: `question ${run.unique()}` }),
    command({ op: 'open', goal: 'another', later: random.chance(0.5) }),
    call('cohort_command', '{"ops":[{"op":"cut'),
    { calls: Array(1 + random.below(4)).fill(['no_such_tool', {}]) },
    { ...call('read', {}), text: `answer ${run.unique()} ${'at length '.repeat(40)}.` },
    { text: `reply ${run.unique()}\n<｜DSML｜invoke name="read">` },
    call('write', { file_path: 'a.txt', content: `content ${run.unique()}` }),
    {},
  ])
}

function captain(run, session, dispatch) {
  const { workId } = dispatch
  const { random, team, healing } = run
  const current = workId && loadWork(team, workId)
  if (session.turn.steps > 3) return {}
  const { requests, notes } = current ? current.inbox : loadInbox(team, dispatch)
  const waiting = requests.filter(({ state }) => state === 'unclassified').map(({ messageId }) => messageId)
  const wholePlan = () => ['a', 'b', 'c'].slice(0, 1 + random.below(current ? 2 : 3)).map((key) => soundOrder(run, key))
  if (!current) {
    if (waiting.length === 1 ? healing : !healing && random.chance(0.3)) return {}
    const opens =
      !healing && session.turn.steps === 1 && (liveWorks(team, dispatch.groupId).length === 0 || random.chance(0.3))
    const ops = waiting.slice(opens ? 1 : 0).map((message) => passOver(run, dispatch, message))
    if (opens) return command({ op: 'open', goal: 'goal', message: waiting[0] }, ...ops, ...wholePlan())
    return ops.length > 0 ? command(...ops) : {}
  }

  const ops = waiting.map((message) =>
    random.chance(0.5) ? { op: 'classify', as: 'change', message } : passOver(run, dispatch, message),
  )
  if (requests.some(({ state }) => state !== 'unread') || notes.some(({ weight, read }) => weight === 'change' && read))
    ops.push({ op: 'acknowledge' })
  if (current.assignments.length === 0 && !healing) return command(...ops, ...wholePlan())
  const all = current.assignments.filter(({ state }) => state !== 'draft' && state !== 'dropped')
  ops.push(
    ...all
      .filter(({ state, held, accepted }) => state === 'needs-decision' && !held && !accepted)
      .map(({ key }) => ({ op: 'assign', key })),
  )
  const locked = all.find(({ locks }) => locks.length > 0)
  if (locked && !healing && random.chance(0.4)) ops.push(order(run, locked.key))
  if (all.every(({ state }) => state === 'done') && session.turn.steps === 1)
    ops.push({ op: 'complete', report: `report ${run.unique()}` })
  return ops.length > 0 ? command(...ops) : {}
}

/** What a captain can do with a message that is no change to its own work. */
function passOver({ random, team, healing, unique }, { groupId, workId }, message) {
  const other = random.pick(liveWorks(team, groupId).filter(({ id }) => id !== workId))
  const answer = { op: 'answer', text: `said ${unique()}`, message }
  if (healing || random.chance(0.6)) return answer
  if (other && random.chance(0.6)) return { op: 'place', work: other.number, message }
  return { op: 'open', goal: 'later', later: true, follows: other?.number, message }
}

/** The reviewer isn't the owner, and only a writer gets a check. */
function soundOrder(run, key) {
  const wanted = order(run, key)
  return {
    ...wanted,
    reviewer: wanted.reviewer === wanted.owner ? null : wanted.reviewer,
    check: wanted.owner === 'reader' ? null : wanted.check,
  }
}
