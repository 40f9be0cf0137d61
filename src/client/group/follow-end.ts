import { useEffect, type RefObject } from 'react'

export const AT_END_PX = 48

/**
 * Keeps a reader at the end until they scroll up. The list's own following goes by the distance to the end,
 * and so gives up when a banner takes room from it, or a row turns out taller than was guessed.
 */
export function useFollowEnd(scroller: RefObject<HTMLElement | null>, enabled: boolean): void {
  useEffect(() => {
    const box = scroller.current
    if (!box || !enabled) return
    const measure = (): { top: number; end: number } => ({
      top: box.scrollTop,
      end: box.scrollHeight - box.clientHeight,
    })
    let follows = true
    let isSteered = false
    let last = measure()
    const onScroll = (): void => {
      const now = measure()
      if (now.end - now.top <= AT_END_PX) follows = true
      // The list moves too, as rows come and go. The reader's move follows their input, or is a jump, as a search's is.
      else if (now.end === last.end && last.top - now.top > (isSteered ? 0 : box.clientHeight)) follows = false
      last = now
    }
    const onWheel = ({ deltaY }: WheelEvent): void => {
      if (deltaY < 0 && box.scrollTop > 0) follows = false
    }
    const sizes = new ResizeObserver(() => {
      if (follows) box.scrollTop = box.scrollHeight
      last = measure()
    })
    for (const element of [box, ...box.children]) sizes.observe(element)
    const listening = new AbortController()
    const options = { passive: true, signal: listening.signal }
    box.addEventListener('scroll', onScroll, options)
    box.addEventListener('wheel', onWheel, options)
    for (const type of ['pointerdown', 'keydown', 'focusin'])
      document.addEventListener(type, ({ target }) => (isSteered = box.contains(target as Node)), options)
    return () => {
      sizes.disconnect()
      listening.abort()
    }
  }, [scroller, enabled])
}
