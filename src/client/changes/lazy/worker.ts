// The entry of diff-worker.js. Comparing and colouring take too long for the page's own thread.
import { createBirpc } from 'birpc'
import { layOut } from './layout.ts'

createBirpc(
  { layOut },
  {
    post: (data: unknown) => postMessage(data, {}),
    on: (listener) => addEventListener('message', ({ data }) => listener(data)),
  },
)
