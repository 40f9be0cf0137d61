import { useEffect, type RefObject } from 'react'

export const AT_END_PX = 48
const UPWARD_KEYS = new Set(['Home', 'PageUp', 'ArrowUp'])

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
    const onUpward = (): void => {
      if (box.scrollTop > 0) follows = false
    }
    const onResize = (): void => {
      if (follows) box.scrollTop = box.scrollHeight
      last = measure()
    }
    const sizes = new ResizeObserver(onResize)
    sizes.observe(box)
    // When a live row becomes a message, the list shrinks and grows back within a frame, which no ResizeObserver sees.
    const heights = new MutationObserver(onResize)
    for (const list of box.children) heights.observe(list, { attributeFilter: ['style'] })
    const listening = new AbortController()
    // Capturing, so as to see a scroll before the list has changed its rows for it.
    const options = { capture: true, passive: true, signal: listening.signal }
    box.addEventListener('scroll', onScroll, options)
    box.addEventListener('wheel', ({ deltaY }) => deltaY < 0 && onUpward(), options)
    box.addEventListener('keydown', ({ key }) => UPWARD_KEYS.has(key) && onUpward(), options)
    for (const type of ['pointerdown', 'keydown', 'focusin'])
      document.addEventListener(type, ({ target }) => (isSteered = box.contains(target as Node)), options)
    return () => {
      sizes.disconnect()
      heights.disconnect()
      listening.abort()
    }
  }, [scroller, enabled])
}
