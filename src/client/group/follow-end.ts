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
    let last = measure()
    const onScroll = (): void => {
      const now = measure()
      if (now.end - now.top <= AT_END_PX) follows = true
      // A move that comes with a change of size is the list's own.
      else if (now.top < last.top && now.end === last.end) follows = false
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
    box.addEventListener('scroll', onScroll)
    box.addEventListener('wheel', onWheel, { passive: true })
    return () => {
      sizes.disconnect()
      box.removeEventListener('scroll', onScroll)
      box.removeEventListener('wheel', onWheel)
    }
  }, [scroller, enabled])
}
