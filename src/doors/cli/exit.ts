export const EXIT = { done: 0, failed: 1, usage: 2, waiting: 3, stopped: 4, noHost: 5, notVerified: 6 } as const
