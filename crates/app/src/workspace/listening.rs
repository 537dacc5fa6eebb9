//! Where this workspace's servers listen. Each keeps a file locked, so the note of one that was killed misleads nobody.

use std::fs::{self, File, TryLockError};
use std::net::SocketAddr;

use super::Workspace;
use super::names::LISTENING_FOLDER;

impl Workspace {
    /// The note holds for as long as the file is kept. A server that cannot leave one serves all the same.
    pub fn note_listening(&self, address: SocketAddr) -> Option<File> {
        let folder = self.data_folder().ok()?.join(LISTENING_FOLDER);
        fs::create_dir_all(&folder).ok()?;
        for (ended, _) in self.notes().filter(|(_, is_held)| !is_held) {
            // It would only be passed over.
            let _ = fs::remove_file(folder.join(file_name(ended)));
        }
        let file = File::create(folder.join(file_name(address))).ok()?;
        file.lock().ok().map(|()| file)
    }

    /// Of a server that runs now, on this machine.
    pub fn listening_at(&self) -> Option<SocketAddr> {
        self.notes()
            .filter_map(|(address, is_held)| is_held.then_some(address))
            .min()
    }

    fn notes(&self) -> impl Iterator<Item = (SocketAddr, bool)> + use<> {
        let entries = fs::read_dir(self.data().current().join(LISTENING_FOLDER));
        entries.into_iter().flatten().flatten().filter_map(|entry| {
            let address = entry.file_name().to_str()?.replace('_', ":").parse().ok()?;
            let attempt = File::open(entry.path()).ok()?.try_lock_shared();
            Some((address, matches!(attempt, Err(TryLockError::WouldBlock))))
        })
    }
}

/// Windows allows no colon.
fn file_name(address: SocketAddr) -> String {
    address.to_string().replace(':', "_")
}
