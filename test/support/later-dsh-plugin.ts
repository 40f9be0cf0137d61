// What DSH changes after 0.2.1: `agent.model` fixes a step's model before its request.
export const inject = ['agents']

export function apply(ctx) {
  const chosen = new WeakMap()
  ctx.on(
    'agent/created',
    ({ agent }) => {
      chosen.set(agent, { provider: agent.options.provider, model: agent.options.model })
      agent.model = { select: (model) => chosen.set(agent, model) }
    },
    { prepend: true },
  )
  ctx.on('agent/request', async ({ agent }, next) => ({ ...(await next()), ...chosen.get(agent) }))
}
