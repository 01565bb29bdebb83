/* Changes no code. The pass that ends in it stores the frame in another layout. */

INLINE void
OWN (relayout) (Block *block)
{
}
