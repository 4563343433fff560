//! Files as other tools write them. Those in fixtures/ are what lwasm 4.21 and asm6809 2.12 make
//! of game.asm; tapes and disks are built here from their formats' descriptions.

mod binaries;
mod damage;
mod disks;
mod files;
mod symbols;
mod tapes;
