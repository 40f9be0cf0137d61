// Each entry breaks one guard in the source as it is loaded, and names the rule that the simulator must see broken.
import { registerHooks } from 'node:module'

const mutation = (rule, file, from, to) => ({ rule, file, from, to })

export const MUTATIONS = {
  'start-up drops the newest message': mutation(
    'nothing lost',
    'team/start.ts',
    'interruptDelegations(team)',
    "team.db.run(`UPDATE messages SET text = 'lost ' || id WHERE id = (SELECT max(id) FROM messages)`)",
  ),
  'a model may repeat itself for ever': mutation('no loop', 'team/turns/conduct.ts', 'roundsLeft <= 0', 'false'),
  'the next member is asked after a failure': mutation(
    'in turn',
    'team/discussion/in-turn.ts',
    'if (unfinished)',
    'if (false)',
  ),
  'receipts are ignored': mutation('posted once', 'team/act.ts', 'requestId === undefined', 'true'),
  'start-up delivers a cut-off dispatch again': mutation(
    'delivered once',
    'team/dispatch/recover.ts',
    'if (findings) settleDispatch',
    'if (false) settleDispatch',
  ),
  'an agent can run twice': mutation(
    'one run per agent',
    'team/dispatch/pick.ts',
    'other.exclusive.includes(key)',
    'other.exclusive.includes(key) && other.group?.id === claim.group?.id',
  ),
  'writers share a workspace': mutation(
    'one writer',
    'team/dispatch/pick.ts',
    'overlaps(workspace, other.workspace)',
    'workspace === other.workspace',
  ),
  'a slot too many is given out': mutation(
    'slots',
    'team/dispatch/pick.ts',
    'taken.length >= slots',
    'taken.length > slots',
  ),
  'replies are not counted': mutation(
    'allowance',
    'team/dispatch/runner.ts',
    'spendReply(team, queued.discussionId)',
    ';',
  ),
  'the budget is not checked in mid-turn': mutation(
    'budget',
    'team/turns/gate.ts',
    'payer && isStoppedByBudget',
    'false && isStoppedByBudget',
  ),
  'Stop leaves what is queued': mutation(
    'quiet',
    'team/actions/group-controls.ts',
    'cancelDispatches(call, open,',
    "cancelDispatches(call, open.filter(({ state }) => state !== 'queued'),",
  ),
  'start-up runs what was queued': mutation(
    'quiet',
    'team/dispatch/recover.ts',
    '{ interrupted: true }',
    '{ interrupted: false }',
  ),
  'a failed check counts as passed': mutation(
    'evidence',
    'team/work/rules/steps.ts',
    'checkRun: { ...checkRun, outdated: false }',
    'checkRun: { ...Object.assign(checkRun, { exitCode: 0 }), outdated: false }',
  ),
  'an outdated check is not run again': mutation(
    'evidence',
    'team/work/rules/evidence.ts',
    'checkRun?.outdated === true',
    'false',
  ),
  'a rejection counts as approval': mutation(
    'evidence',
    'team/work/rules/steps.ts',
    'assignment.review = {',
    "assessment.verdict = 'approve'; assignment.review = {",
  ),
  'a successor does not wait': mutation(
    'order',
    'team/work/rules/wanted.ts',
    "byKey(work, key)?.state === 'done'",
    'true',
  ),
  'a successor stays done when its predecessor runs again': mutation(
    'fresh result',
    'team/work/rules/evidence.ts',
    'byKey(work, key)?.attempt ?? 0',
    '0',
  ),
  'a result stays done under new requirements': mutation(
    'fresh result',
    'team/work/rules/evidence.ts',
    'return { requirements, after',
    "return { requirements: '', after",
  ),
  'Pause holds nothing': mutation('pause', 'team/dispatch/holds.ts', 'if (isPaused(team, dispatch))', 'if (false)'),
  "a relay's message is free": mutation('free turn', 'team/work/rules/inbox.ts', 'event.request.firstHand)', 'true)'),
  'a plan runs unapproved': mutation(
    'plan approval',
    'team/work/rules/wanted.ts',
    'held || !isApproved(work, assignment)',
    'held',
  ),
  'Hold holds nothing': mutation('hold', 'team/work/rules/wanted.ts', 'if (held || ', 'if ('),
  "the captain can change the human's locks": mutation(
    'human outranks',
    'team/work/rules/plan.ts',
    'if (locked)',
    'if (false)',
  ),
  'acceptance is not awaited': mutation(
    'human outranks',
    'team/work/rules/completion.ts',
    'if (!endsByAsking(work)) return',
    'if (true) return',
  ),
  "a work completes without the project's checks": mutation(
    'verdict',
    'team/work/rules/completion.ts',
    '|| needsProof(work)) return',
    ') return',
  ),
  "a result that fails the project's checks is verified": mutation(
    'verdict',
    'team/work/rules/verdict.ts',
    "return 'failed'\n",
    "return 'verified'\n",
  ),
  'the tests of the start are not run': mutation(
    'verdict',
    'workspace/protection/prove.ts',
    'await once(knownTests)',
    'result',
  ),
  'a verdict outlasts the settings that it was about': mutation(
    'verdict',
    'team/work/rules/human.ts',
    'work.round++',
    ';',
  ),
  'changed tests complete unseen': mutation(
    'doubt is for the human',
    'team/work/rules/verdict.ts',
    "finding === 'tests-changed' || ",
    '',
  ),
  "the project's checks go back to the captain for ever": mutation(
    'repeats',
    'team/work/rules/completion.ts',
    'work.failedProofs++',
    ';',
  ),
  "a crash ends the project's checks": mutation(
    'nothing lost',
    'team/work/rules/completion.ts',
    "state === 'interrupted' || ",
    '',
  ),
  'a read-only session can write': mutation(
    'read-only',
    'team/sessions/policy.ts',
    'profile.readOnly && !isReadingTool(tool)',
    'false',
  ),
  'a resumed run may write before the human confirms': mutation(
    'inspection',
    'team/turns/attach.ts',
    'turn?.inspectOnly &&',
    'false &&',
  ),
  "a provider's fault fails a work's run": mutation(
    'rides out',
    'team/turns/provider.ts',
    'canPass(fault) && ridesOutFaults(team, turn)',
    'false',
  ),
  'Retry-After is ignored': mutation(
    'retry-after',
    'team/turns/provider.ts',
    'noteFailure(turn, model, fault, retryAfterMs)',
    'noteFailure(turn, model, fault, 0)',
  ),
  'every run that waits probes for itself': mutation(
    'one probe',
    'team/dispatch/outages.ts',
    'this.probes.set(chosen.model.provider, turn)',
    ';',
  ),
  'a wait goes on through a pause': mutation(
    'pause',
    'team/dispatch/outages.ts',
    'dispatch !== undefined && isPaused(this.team, dispatch)',
    'false',
  ),
  'a probe that is paused stays the probe': mutation(
    'probe is out',
    'team/dispatch/outages.ts',
    'this.endProbe(turn)\n    const routes',
    'if (!this.isHeld(turn)) this.endProbe(turn)\n    const routes',
  ),
  'a restart holds an unattended group': mutation(
    'visible reason',
    'team/dispatch/recover.ts',
    'if (isUnattended(team, dispatch.groupId)) continue',
    ';',
  ),
  'a reply that a restart cut off is not taken up': mutation(
    'liveness',
    'team/discussion/runs.ts',
    "if (sequel === 'carry-on')",
    'if (false)',
  ),
  'a work too many is started': mutation('works at once', 'team/work/rules/admit.ts', 'room-- > 0', 'room-- >= 0'),
  'a parked work gives up a shared folder': mutation(
    'works at once',
    'team/work/rules/admit.ts',
    '!isolated || !parked',
    '!parked',
  ),
  'a parked work keeps its place': mutation('queue moves', 'team/work/rules/admit.ts', '!isolated || !parked', 'true'),
  'a parked work goes on without a place': mutation(
    'own place',
    'team/dispatch/pick.ts',
    'if (lacksPlace(claim, held))',
    'if (false)',
  ),
  'one reply in text answers several messages': mutation(
    'each message',
    'team/work/rules/inbox.ts',
    'count <= 1',
    'true',
  ),
  "a helper spends past its work's budget": mutation(
    'work budget',
    'team/turns/gate.ts',
    'session.parentId ?? session.id',
    'session.id',
  ),
  'a work starts before the one that it comes after': mutation(
    'work order',
    'team/work/rules/admit.ts',
    "predecessor === 'unfinished'",
    'false',
  ),
  "a work's Pause holds nothing": mutation(
    'pause',
    'team/dispatch/holds.ts',
    ' || discussions.get(team, discussionId).paused',
    '',
  ),
  "a work's Stop leaves its runs": mutation(
    'one stop',
    'team/actions/work-controls.ts',
    'cancelDispatches(call, openSteps(team, { groupId, workId }),',
    'cancelDispatches(call, [],',
  ),
  'a queued work calls its captain': mutation(
    'no call in the queue',
    'team/work/rules/wanted.ts',
    "work.status !== 'queued' && !isClosed(work)",
    '!isClosed(work)',
  ),
  "works share a captain's session": mutation(
    'own session',
    'team/work/runs.ts',
    '`captain:${workId ?? groupId}:${agentId}`',
    '`captain:${groupId}:${agentId}`',
  ),
  "a work's budget is not checked in mid-turn": mutation(
    'work budget',
    'team/turns/gate.ts',
    'turn && dispatch && isOverWorkBudget',
    'false && isOverWorkBudget',
  ),
  'a work that git holds is committed again': mutation(
    'committed once',
    'team/work/commit.ts',
    'commit !== null || found === NO_CHANGES',
    'found === NO_CHANGES',
  ),
  'an idle captain goes unreported': mutation(
    'visible reason',
    'team/work/rules/advance.ts',
    "inbox.captain.is === 'idle' && hasNothingToDo",
    'false',
  ),
}

/** The run that last caught each of the rarest. The search starts there, which only saves time. */
export const CAUGHT_IN = {
  "a helper spends past its work's budget": 414,
  'a probe that is paused stays the probe': 278,
  'a successor stays done when its predecessor runs again': 155,
  'Retry-After is ignored': 141,
  'writers share a workspace': 140,
  'a reply that a restart cut off is not taken up': 86,
  'changed tests complete unseen': 75,
  'a verdict outlasts the settings that it was about': 74,
  'an outdated check is not run again': 61,
  'an agent can run twice': 43,
  "the project's checks go back to the captain for ever": 34,
  "a result that fails the project's checks is verified": 34,
  "a work's budget is not checked in mid-turn": 33,
  'a resumed run may write before the human confirms': 33,
}

const chosen = MUTATIONS[process.env.COHORT_MUTATION]
if (chosen) {
  registerHooks({
    load(url, context, next) {
      const loaded = next(url, context)
      if (!url.endsWith(`/src/${chosen.file}`)) return loaded
      const parts = String(loaded.source).split(chosen.from)
      if (parts.length !== 2) throw new Error(`${chosen.file} must hold "${chosen.from}" exactly once.`)
      return { ...loaded, source: parts.join(chosen.to) }
    },
  })
}
